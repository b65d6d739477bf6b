# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Completion of virglprof for bash, and for zsh after bashcompinit. Commands and options come from --help.

# Prints the words that COMMAND's OPTION takes, and fails if it takes anything else.
_virglprof_words() {
   local stubs="host-draws geometry viewport textures fragment"
   case $1:$2 in
      *:--format) echo table csv json ;;
      *:--transport) echo auto vtest device qemu none ;;
      *:--record) echo off frames calls all ;;
      shaders:--gpu-timing) echo draw serial ;;
      *:--gpu-timing) echo off auto pass draw serial ;;
      *:--frame-on) echo swap flush finish marker readback auto ;;
      *:--vm-accel) echo auto kvm tcg ;;
      *:--vm-display) echo x11 wayland none ;;
      host:--stub) echo "$stubs" ;;
      *:--stub | ctl:stub) echo "draws $stubs lights" ;;
      *:--contents | ctl:contents) echo swap-image draw-image textures uniforms vertices shaders ;;
      report:--by) echo frame call draw function program group pass submit stall context ;;
      diff:--by) echo function program pass frame draw ;;
      report:--plot) echo time cpu host gpu calls draws ;;
      export:--to) echo perfetto html sqlite apitrace ;;
      *) return 1 ;;
   esac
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
   elif words=$(_virglprof_words "$command" "$prev"); then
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
