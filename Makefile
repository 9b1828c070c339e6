export RASA_TELEMETRY_ENABLED := false
export TF_CPP_MIN_LOG_LEVEL := 2
export SQLALCHEMY_SILENCE_UBER_WARNING := 1
export PYTHONWARNINGS := ignore
BIN := $(CURDIR)/.venv/bin

.PHONY: chat test lint setup

# Rasa's dependencies fill the screen with deprecation warnings, so the log is shown only after a failure.
chat: setup
	@echo "Training the example bot. Its log is example_bot/chat.log."
	@cd example_bot && { "$(BIN)/rasa" train --augmentation 0 && "$(BIN)/rasa" shell -i 127.0.0.1; } 2>chat.log \
		|| { cat chat.log; exit 1; }

test: setup
	"$(BIN)/pytest"

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	sh .ci/make-venv
	touch $@
