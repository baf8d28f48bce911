#!/bin/sh
# A command agent that a test steers with files in the folder named by its argument.
signals=$1
cat >/dev/null
result() {
  printf '%s' "$1" >"$STEPWELL_RESULT"
  exit 0
}

case $STEPWELL_ROLE in
reviewer) result '{"findings": []}' ;;
debugger) result '{"cause": "The test says so.", "action": "fail-task"}' ;;
esac

if [ -e "$signals/block-$STEPWELL_TASK" ]; then
  rm "$signals/block-$STEPWELL_TASK"
  result '{"outcome": "blocked", "question": "Which colour?"}'
fi
if [ -e "$signals/fail-$STEPWELL_TASK" ]; then
  result '{"outcome": "failed", "summary": "The test says so."}'
fi

printf 'Writing \033]0;retitled\007\033[31mtask %s\033[0m\n' "$STEPWELL_TASK"
echo "An edit" >>"task-$STEPWELL_TASK.txt"
cp "$STEPWELL_ANCHOR" "$signals/started-$STEPWELL_TASK"
while [ -e "$signals/hold-$STEPWELL_TASK" ]; do sleep 0.05; done
result '{"outcome": "done", "summary": "Wrote a file."}'
