# A program that leaves its committer running still ends, and loses no batch. $2: build.
set -eu
timeout -s KILL 30 mono "$2/csharp/Tests.exe" exit level.scndb >warnings
grep -q Twin warnings
[ "$(mono "$2/csharp/Tests.exe" count level.scndb)" = 10002 ]
