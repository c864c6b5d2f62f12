"""The forecaster: small heads on a frozen encoder."""
