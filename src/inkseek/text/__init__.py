"""Folding, tokens, pinyin and highlighting: pure functions that every engine shares."""
