from linkstack.cli import main

main()
