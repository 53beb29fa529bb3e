"""params.yaml as typed objects, section by section."""
