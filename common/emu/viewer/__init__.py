"""Makes the stepping view's page from what models/steps/ records. It needs no library."""
