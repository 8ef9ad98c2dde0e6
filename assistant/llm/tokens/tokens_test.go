package tokens

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer"
)

func TestEstimateIsNearRealTokenizers(t *testing.T) {
	texts := map[string]string{
		"English": "The function walks the list from the newest turn to the oldest, adding up what each one costs. When the total " +
			"passes the limit, it returns only the turns that fit comfortably, so that later requests can reuse the provider's cache.",
		"Chinese": "这个函数从最新的一轮对话开始，逐一累加每一轮所需要的词元数量。当总数超过上限的时候，它只返回能够放得下的那些对话，" +
			"这样后面的请求就可以继续使用服务商的缓存。请解释一下为什么这里要多删除几轮，以及有没有更简单的写法？",
		"JSON": `{"id": 48213, "name": "widget-12", "tags": ["a", "b"], "price": 19.99, "updated": "2026-03-04T10:20:30Z", "ok": true}`,
	}
	for _, path := range []string{"tokens.go", "../../code/resolve/eval.go", "../../code/resolve/testdata/python.txtar", "../../code/resolve/testdata/typescript.txtar"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	for name, text := range texts {
		var counts []int
		for _, encoding := range []tokenizer.Encoding{tokenizer.O200kBase, tokenizer.Cl100kBase} {
			codec, _ := tokenizer.Get(encoding)
			count, _ := codec.Count(text)
			counts = append(counts, count)
		}
		// The two differ by a third on Chinese. Falling short is what overflows a window, so the larger counts.
		got := float64(Estimate(text))
		t.Log(name, got, counts)
		if got < 0.9*float64(max(counts[0], counts[1])) || got > 1.3*float64(max(counts[0], counts[1])) {
			t.Errorf("%s: estimated %v, and the real counts are %v", name, got, counts)
		}
	}
}

func TestHeadFitsAndKeepsCharactersWhole(t *testing.T) {
	text := strings.Repeat("word 词元 😀 ", 100)
	for limit := range 40 {
		head := Head(text, limit)
		if Estimate(head) > limit || Estimate(head) < limit-3 || !utf8.ValidString(head) || !strings.HasPrefix(text, head) {
			t.Fatalf("Head(%d) = %q", limit, head)
		}
	}
}
