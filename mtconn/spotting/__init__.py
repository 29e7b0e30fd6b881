"""Target-language lexicons, and finding how a connective was translated."""
