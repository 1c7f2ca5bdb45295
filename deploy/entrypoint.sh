#!/bin/sh
# Runs `fifofit` with the container's arguments.
#
# A container listens beyond loopback, which the service allows only with tokens. So a server that
# was given none makes one, keeps it with its data, and prints it once.
set -eu

case " $* " in
  *" --tokens-file"* | *" --help "* | *" -h "*) ;;
  " serve "*)
    if [ -z "${FIFOFIT_TOKENS_FILE:-}" ]; then
      export FIFOFIT_TOKENS_FILE=/data/tokens
      if [ ! -s "$FIFOFIT_TOKENS_FILE" ]; then
        token=$(python -c 'import secrets; print(secrets.token_hex(24))')
        (umask 077 && echo "admin $token" >"$FIFOFIT_TOKENS_FILE")
        echo "Sign in with the token $token, which is kept in $FIFOFIT_TOKENS_FILE"
      fi
    fi
    ;;
esac
exec fifofit "$@"
