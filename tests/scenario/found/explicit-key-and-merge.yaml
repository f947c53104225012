? schedule
: &s [a]
<<: {coroutines: {main: [{for: i, in: *s, do: [log: "${i}"]}]}}
