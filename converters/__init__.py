"""Converters from public dialogue corpora to Rasa projects. Installed as rasa_kbmem_converters."""
