"""Link predictors that train the language model too."""
