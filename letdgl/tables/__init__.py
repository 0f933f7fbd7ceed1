"""One reader for each kind of table: pairs, FAQ sheets, queries, texts and corrections."""
