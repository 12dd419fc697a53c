from lev.cli.main import main

main()
