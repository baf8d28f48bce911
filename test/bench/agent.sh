# The scripted agent. The agent's shell reads this in with `.`, so an instant task starts no further process.
# The times of the two marks that it leaves in $BENCH show what passed between one agent and the next.
if [ "$STEPWELL_ROLE" = reviewer ]; then
  sleep "$(cat "$BENCH/review")"
  echo '{"findings": []}' >"$STEPWELL_RESULT"
  exit
fi
: >"$BENCH/$STEPWELL_TASK.start"
read -r seconds <"$BENCH/$STEPWELL_TASK.seconds"
[ "$seconds" = 0 ] || sleep "$seconds"
echo "Task $STEPWELL_TASK" >"parts/$STEPWELL_TASK.txt"
echo '{"outcome": "done", "summary": "Wrote the file."}' >"$STEPWELL_RESULT"
: >"$BENCH/$STEPWELL_TASK.end"
