# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Completion of virglprof for bash, and for zsh after bashcompinit. Commands and options come from --help,
# and their values from --words.

# Prints the words that PROGRAM COMMAND takes after WORD, and fails if it takes anything else.
_virglprof_words() {
   case $2:$3 in
      *:--?*) "$1" --words "$2" "${3#--}" ;;
      ctl:stub | ctl:contents) "$1" --words run "$3" ;;
   esac 2>/dev/null | grep .
}

# Offers those of WORDS that continue the current word, or its last item if it is a list.
_virglprof_offer() {
   local before=${cur%"${cur##*,}"}
   mapfile -t COMPREPLY < <(compgen -P "$before" -W "$1" -- "${cur##*,}")
}

_virglprof_pids() {
   "$1" list --format csv 2>/dev/null | sed -n 's/^\([0-9]\+\),.*/\1/p'
}

_virglprof() {
   local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} words i
   local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
   COMPREPLY=()

   for ((i = 2; i < COMP_CWORD; i++)); do
      [ "${COMP_WORDS[i]}" = -- ] || continue
      if declare -F _command_offset >/dev/null; then
         _command_offset $((i + 1))
      elif ((COMP_CWORD == i + 1)); then
         mapfile -t COMPREPLY < <(compgen -c -- "$cur")
      fi
      return
   done

   # The shell splits --option=value into three words.
   if [ "$cur" = = ]; then
      cur=
   elif [ "$prev" = = ]; then
      prev=${COMP_WORDS[COMP_CWORD - 2]}
   fi

   if ((COMP_CWORD == 1)) || [ "$command" = help ]; then
      words=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p')
   elif words=$(_virglprof_words "$program" "$command" "$prev"); then
      :
   elif [[ $cur == -* ]]; then
      words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p')
   elif [[ $prev == --pid || $COMP_CWORD:$command == 2:@(ctl|top) ]]; then
      words=$(_virglprof_pids "$program")
   elif [[ $COMP_CWORD:$command == 3:ctl ]]; then
      words="status start stop stub contents"
   else
      return
   fi
   _virglprof_offer "$words"
}

complete -o default -F _virglprof virglprof
