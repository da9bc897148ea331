"""Stories, their script form, staging and LLM planning. Knows nothing of ComfyUI."""
