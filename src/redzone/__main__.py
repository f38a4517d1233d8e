from redzone.cli.app import main

main()
