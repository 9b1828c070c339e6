export RASA_TELEMETRY_ENABLED := false
export TF_CPP_MIN_LOG_LEVEL := 2
export SQLALCHEMY_SILENCE_UBER_WARNING := 1
export PYTHONWARNINGS := ignore
BIN := $(CURDIR)/.venv/bin
UV := .uv/bin/uv

.PHONY: chat test lint parser setup

# Rasa's dependencies fill the screen with deprecation warnings, so the log is shown only after a failure.
chat: setup
	@echo "Training the example bot. Its log is example_bot/chat.log."
	@cd example_bot && { "$(BIN)/rasa" train --augmentation 0 && "$(BIN)/rasa" shell -i 127.0.0.1; } 2>chat.log \
		|| { cat chat.log; exit 1; }

test: setup
	"$(BIN)/pytest" -n 2 --dist loadfile

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# Makes the parser's weights again. KBMEM_DATA is the folder of the public data sets: see docs/datasets.md.
parser: setup
	"$(BIN)/python" -m rasa_kbmem_converters.pretraining --sgd "$(KBMEM_DATA)/sgd"

setup: .venv/installed

# From the root folder, since pyenv would take .python-version here to mean that python3 is 3.10.
$(UV):
	cd / && python3 -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet --disable-pip-version-check uv

# uv finds or downloads the Python of .python-version. Without bytecode, every Rasa command starts seconds later.
.venv/installed: pyproject.toml constraints.txt | $(UV)
	$(UV) venv --quiet --allow-existing .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@
