"""What describes the samples: labels, covariates and families."""
