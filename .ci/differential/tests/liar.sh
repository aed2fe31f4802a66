#!/bin/sh
# Stands in for the tool, and gives every harness the verdict in $VERDICT.
awk -v verdict="$VERDICT" '
    BEGIN { printf "{\"results\": [" }
    /^mod / { module = $2 }
    /^fn h[0-9]/ {
        printf "%s{\"name\": \"%s::%s\", \"verdict\": \"%s\", ", comma, module, substr($2, 1, 2), verdict
        printf "\"reason\": \"the time limit\", \"seconds\": 0, \"witnesses\": [{\"kind\": \"panic\"}]}"
        comma = ","
    }
    END { print "]}" }
' src/lib.rs
