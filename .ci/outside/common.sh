# What the projects outside the checkout share. Each script that reads this takes the same three
# arguments: the checkout, a staged release, and a new folder to work in. MAVEN_REPOSITORY names
# the user's local repository.
root=$1 staged=$2
version=$(ls "$staged/dev/boundpermit/permit-bom")
mkdir "$3"
cd "$3"
ln -s "$root/permit" permit

readme_blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$root/README.md"; }

# Makes a local Maven repository in the folder $1 that has all of the user's but our own artifacts.
repository_without_ours() {
  mkdir "$1"
  tar -C "$MAVEN_REPOSITORY" --exclude=./dev/boundpermit -cf - . | tar -C "$1" -xf -
}

# Builds the Maven project in this folder, with its jars in target/dependency.
maven_build() {
  mvn -B -ntp -q "$@" org.apache.maven.plugins:maven-compiler-plugin:3.14.1:compile \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
}

# Fails unless each jar of ours in the folder $1 is the staged one, byte for byte.
has_staged_jars() {
  local jar
  for jar in "$1"/permit-*.jar; do
    cmp "$jar" "$staged/dev/boundpermit/$(basename "$jar" "-$version.jar")/$version/${jar##*/}"
  done
}

pay() { curl -sS -o answer -w '%{http_code} ' -H @fields --data-binary "$1" "$url" && cat answer; }

# Runs a server that prints its URL, and pays with the files that the README's commands wrote. A
# changed body must be refused, the real one paid, and its retry given the same answer.
pays_once() (
  coproc { exec "$@"; }
  server=$COPROC_PID
  trap 'kill $server; wait $server || true' EXIT
  read -r -t 180 url <&"${COPROC[0]}"
  # The README's permit may have expired while a slow machine was starting the server.
  ./permit mint --key issuer.jwk --issuer https://issuer.example --subject agent-7 \
    --audience https://payments.example --presenter agent.pub.jwk \
    --type payments.transfer/1 --action transfer.json > permit.txt
  ./permit sign --key agent.jwk --permit permit.txt --body transfer.json --url "$url" --headers > fields
  changed=$(pay '{"payee":"thief"}')
  first=$(pay @transfer.json)
  again=$(pay @transfer.json)
  printf '%s\n' "$changed" "$first" "$again"
  [[ $changed == 403*content-mismatch* && $first == 201* && $again == "$first" ]]
)
