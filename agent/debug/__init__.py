"""The rule debugger for both languages: why-not, warnings, traces, breakpoints and a profile."""
