from afterword.commands import main

raise SystemExit(main())
