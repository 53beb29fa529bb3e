"""Responsible early warning of students at risk."""

import os
from pathlib import Path

__version__ = "0.1.0"

# The libraries read these when they are imported, and child processes inherit them.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}.items():
    os.environ.setdefault(_name, _value)

# A wheel holds flows/, tasks/ and the study template inside the package; a checkout, beside it.
TEMPLATE = Path(__file__).parent / "template"
if not TEMPLATE.is_dir():
    TEMPLATE = Path(__file__).parent.parent
    __path__.append(str(TEMPLATE))
