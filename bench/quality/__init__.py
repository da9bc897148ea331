"""The paper's tables and figures, on the demo model or on a checkpoint."""
