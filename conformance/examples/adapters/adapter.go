// An adapter in Go: onehead check -- go run adapter.go
package main

import (
	"encoding/json"
	"os"
	"strings"
)

// unicode.IsSpace would take U+0085 and miss U+FEFF.
const blanks = "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008" +
	"\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"

// Your function goes here.
func withSystemBlock(messages []any, block *string) []any {
	result := make([]any, 0, len(messages)+1)
	if block != nil && strings.Trim(*block, blanks) != "" {
		content := "[SYSTEM_INSTRUCTIONS]\n\n" + *block
		result = append(result, map[string]any{"role": "user", "content": content, "timestamp": 0})
	}
	return append(result, messages...)
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct {
			ID       int
			Messages []any
			Block    *string
			Spoil    bool
		}
		if in.Decode(&request) != nil {
			return
		}
		given := request.Messages
		result := withSystemBlock(given, request.Block)
		same := len(result) > 0 && len(given) > 0 && &result[0] == &given[0]
		spoil := request.Spoil && len(result) > len(given)
		out.Encode(map[string]any{
			"id": request.ID, "result": result, "input": given, "same_list": same, "spoiled": spoil,
		})
		if spoil {
			result[0].(map[string]any)["content"] = "edited by the caller"
		}
	}
}
