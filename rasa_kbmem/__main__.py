import sys

from rasa_kbmem.cli import main

sys.exit(main())
