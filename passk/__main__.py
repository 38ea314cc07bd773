from passk.cli import main

main()
