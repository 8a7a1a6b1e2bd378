//! The results of runs as one HTML page, with figures.
