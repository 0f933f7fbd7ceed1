"""Users' files to rows and back: pairs, lists and FAQs. No torch, no DGL."""
