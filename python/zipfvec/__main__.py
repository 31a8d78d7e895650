import sys

from zipfvec.cli import main

sys.exit(main())
