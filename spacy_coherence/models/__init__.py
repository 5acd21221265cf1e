"""The scoring methods. Each is a thinc Model, as `interface` describes.

The terms used here:

order: A sequence of sentences to score: the text as written, or a shuffle of it.
place: An index into a batch of orders, which are concatenated into one array.
run: A group of consecutive items in a flat array, such as a sentence's tokens.
link: Two sentences that are next to each other in an order.
stray: A sentence that is off the topic of the text around it.
raw score: A log-odds or a weighted sum, before it is mapped into 0 to 1.
mix: The weights with which a model adds its kinds of evidence into a raw score.
judge: A small classifier that maps a model's features (evidence) to fault labels.
note: A fault of a paragraph or of the whole text, rather than of one sentence.
"""
