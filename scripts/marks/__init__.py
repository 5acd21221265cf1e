"""Read the labelled texts, and fit the judges (sentence fault classifiers) to them."""
