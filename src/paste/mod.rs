//! Text to raw header words, and evidence about their VM.
