"""Run the `ebl-nlg` command from a checkout."""

from ebl_nlg.commands.main import main

if __name__ == "__main__":
    main()
