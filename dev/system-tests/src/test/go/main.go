// Command sumdbcheck checks the decider's anchors and proofs with Go's sumdb packages.
//
//	sumdbcheck VERIFIER_KEY PROOF              a row's proof
//	sumdbcheck VERIFIER_KEY PROOF OLD_ANCHOR   a consistency proof
package main

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal("refused: ", err)
	}
	return value
}

func open(anchor string) tlog.Tree {
	keys := note.VerifierList(must(note.NewVerifier(os.Args[1])))
	lines := strings.Split(must(note.Open([]byte(anchor), keys)).Text, "\n")
	return tlog.Tree{N: number(lines[1], ""), Hash: must(tlog.ParseHash(lines[2]))}
}

func number(line, prefix string) int64 {
	return must(strconv.ParseInt(strings.TrimPrefix(line, prefix), 10, 64))
}

func hashes(lines []string) []tlog.Hash {
	var all []tlog.Hash
	for _, line := range lines {
		all = append(all, must(tlog.ParseHash(line)))
	}
	return all
}

func main() {
	head, anchor, _ := strings.Cut(string(must(os.ReadFile(os.Args[2]))), "\n\n")
	lines := strings.Split(head, "\n")
	tree := open(anchor)
	if len(os.Args) > 3 {
		old := open(string(must(os.ReadFile(os.Args[3]))))
		must(0, tlog.CheckTree(hashes(lines[1:]), tree.N, tree.Hash, number(lines[0], "old "), old.Hash))
	} else {
		var row struct{ Hash string }
		must(0, json.Unmarshal(must(base64.StdEncoding.DecodeString(strings.TrimPrefix(lines[1], "extra "))), &row))
		leaf := tlog.RecordHash(must(hex.DecodeString(row.Hash)))
		must(0, tlog.CheckRecord(hashes(lines[3:]), tree.N, tree.Hash, number(lines[2], "index "), leaf))
	}
	fmt.Println("accepted")
}
