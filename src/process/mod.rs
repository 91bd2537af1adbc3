//! A running JVM or its core file.
