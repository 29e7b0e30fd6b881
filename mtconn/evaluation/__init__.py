"""Scoring translations: BLEU, ACT and ΔConnectives."""
