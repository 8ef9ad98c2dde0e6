package extractors

import (
	"fmt"
	"strings"
	"testing"
)

// marked parses text with its "$0" removed, and returns where that stood.
func marked(name, text string) (*File, Span) {
	at := strings.Index(text, "$0")
	text = strings.Replace(text, "$0", "", 1)
	return Parse(Detect(name, "", text), text), Span{at, at}
}

func show(f *File, runs []Lines) string {
	var parts []string
	for _, run := range runs {
		parts = append(parts, f.TextOf(f.SpanOf(run)))
	}
	return strings.Join(parts, "\n")
}

// samples mark with "+" each line that belongs to the declaration at the cursor, with its
// comment and its parents' headers, and with "i" each line of the imports.
var samples = map[string]struct{ symbol, text string }{
	"a.go": {"Cart.Total", `
i package shop
  
i import "fmt"
  
  func Before() {}
  
+ // Total adds up.
+ func (c *Cart) Total() int {
+ 	return $0sum(c)
+ }
  
  var after = 1`},
	"a.py": {"Cart.total", `
i import os
  
+ class Cart(Base):
      def before(self):
          pass
  
+     # Adds up.
+     @cached
+     def total(self):
+         """Sum."""
+         return $0sum(self.items)
  
  after = 1`},
	"a.js": {"total", `
i import { a } from './a';
i const b = require('b');
  
+ /** Adds up. */
+ export const total = (items) => {
+   return $0sum(items);
+ };
  
  function after() {}`},
	"a.ts": {"Shop.Cart.total", `
i import type { Item } from './item';
  
+ export namespace Shop {
+   export class Cart<T> extends Base {
      before(): void {}
  
+     /**
+      * Adds up.
+      */
+     @memo()
+     total(): number {
+       return $0sum(this.items);
+     }
    }
  }`},
	"a.tsx": {"Price", `
i import React from 'react';
  
+ // Shows a price.
+ export default function Price({ cents }: Props) {
+   return <b>{$0cents}</b>;
+ }
  
  type Props = { cents: number };`},
	"a.rs": {"Cart.total", `
i use std::fmt;
  
+ impl<T> Cart<T> {
      fn before(&self) {}
  
+     /// Adds up.
+     #[inline]
+     pub fn total(&self) -> u32 {
+         $0sum(self)
+     }
  }`},
	"a.kt": {"Cart.total", `
i package shop
i import shop.db.Repo
  
+ class Cart(val repo: Repo) {
      val before = 1
  
+     /** Adds up. */
+     @Cached
+     fun total(): Int {
+         return $0sum(repo)
+     }
  }`},
	"a.swift": {"Cart.total", `
i import Foundation
  
+ extension Cart {
      var before: Int { 1 }
  
+     /// Adds up.
+     @inlinable
+     func total() -> Int {
+         return $0sum(items)
+     }
  }`},
	"a.vue": {"total", `
  <script setup lang="ts" generic="T extends List<Item>">
i import { sum } from './sum'
  
+ // Adds up.
+ function total(): number {
+   return $0sum(items)
+ }
  </script>
  <template><b>{{ total() }}</b></template>`},
	"a.svelte": {"total", `
  <!-- <script> -->
  <script>
i   import { sum } from './sum';
  
+   // Adds up.
+   function total() {
+     return $0sum(items);
+   }
  </script>
  {#if items}<b>{total()}</b>{/if}`},
	"A.java": {"Cart.total", `
i package shop;
i import java.util.List;
  
+ public class Cart {
      int before;
  
+     /** Adds up. */
+     @Override
+     int total() {
+         return $0sum();
+     }
  }`},
	"a.c": {"total", `
i #include <stdio.h>
  #define BEFORE 1
  
+ /* Adds
+    up. */
+ static int *
+ total(struct cart *cart)
+ {
+     return $0sum(cart);
+ }`},
	"a.cpp": {"shop.Cart.total", `
i #include <vector>
  
+ namespace shop {
+ template <class T>
+ class Cart : public Base {
   public:
+   // Adds up.
+   int total() const {
+     return $0sum();
+   }
  };
  }`},
	"A.cs": {"Shop.Cart.Total", `
i using System;
  
+ namespace Shop
+ {
+     public class Cart
+     {
          int before;
  
+         /// <summary>Adds up.</summary>
+         [Pure]
+         public int Total()
+         {
+             return $0Sum();
+         }
      }
  }`},
	"a.rb": {"Shop.Cart.total", `
i require 'json'
  
+ module Shop
+   class Cart < Base
      def before; end
  
+     # Adds up.
+     def total
+       $0items.sum
+     end
    end
  end`},
	"a.php": {"Cart.total", `
  <?php
i namespace Shop;
i use App\Item;
  
+ final class Cart
+ {
      private $before;
  
+     /** Adds up. */
+     public function total(): int
+     {
+         return $0sum($this);
+     }
  }`},
	"a.lua": {"M.total", `
i local util = require('util')
  local M = {}
  
+ --- Adds up.
+ ---@param items (table|nil) The "items" in it
+ function M.total(items)
+   return $0util.sum(items)
+ end
  
  return M`},
	"deploy": {"total", `
  #!/usr/bin/env bash
i source ./lib.sh
  
+ # Adds up.
+ total() {
+   $0sum "$@"
+ }
  
  total 1 2`},
}

// sampleText returns the sample's source, or with a mark only the lines that have it.
func sampleText(text string, mark byte) string {
	var lines []string
	for line := range strings.SplitSeq(text[1:], "\n") {
		if mark == 0 || line != "" && line[0] == mark {
			lines = append(lines, line[min(2, len(line)):])
		}
	}
	if mark != 0 {
		return strings.Replace(strings.Join(lines, "\n"), "$0", "", 1)
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestEveryLanguageSlicesTheDeclarationAtTheCursor(t *testing.T) {
	for name, sample := range samples {
		t.Run(name, func(t *testing.T) {
			f, cursor := marked(name, sampleText(sample.text, 0))
			symbol := f.Enclosing(cursor)
			if symbol == nil || symbol.FullName() != sample.symbol || f.Broken {
				t.Fatalf("the cursor is in %+v, want %s; broken: %v", symbol, sample.symbol, f.Broken)
			}
			if got, want := show(f, f.Whole(symbol)), sampleText(sample.text, '+'); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if got, want := show(f, f.Preamble()), sampleText(sample.text, 'i'); got != want {
				t.Errorf("the imports are\n%s\nwant\n%s", got, want)
			}
			if comment := f.SpanOf(Lines{f.commentStart(symbol), 0}).Start; f.Enclosing(Span{comment, comment}) != symbol {
				t.Error("a cursor on the comment does not mean its declaration")
			}
		})
	}
}

func TestTheSamplesCoverEveryLanguage(t *testing.T) {
	covered := map[*Language]bool{}
	for name, sample := range samples {
		f, _ := marked(name, sampleText(sample.text, 0))
		covered[f.Language] = true
	}
	if len(covered) != len(languages) {
		t.Errorf("the samples cover %d of %d languages", len(covered), len(languages))
	}
}

func TestSummaryTakesTheFirstParagraph(t *testing.T) {
	for name, test := range map[string][2]string{
		"a.ts": {"/**\n * Adds up.\n *\n * More.\n * @param a x\n */\nfunction f(a) {\n  $0g();\n}\n", "/**\n * Adds up.\nfunction f(a) {"},
		"a.py": {"def f(\n    a,\n):\n    \"\"\"Adds up.\n\n    More.\n    \"\"\"\n    $0g()\n", "def f(\n    a,\n):\n    \"\"\"Adds up."},
		"a.go": {"package p\n\nconst (\n\tA = iota\n\t// B is next.\n\t$0B\n)\n", "const (\n\t// B is next.\n\tB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, cursor := marked(name, test[0])
			if got := show(f, f.Summary(f.Enclosing(cursor))); got != test[1] {
				t.Errorf("got\n%s\nwant\n%s", got, test[1])
			}
		})
	}
}

func TestCutKeepsStatementsWhole(t *testing.T) {
	for name, shape := range map[string][3]string{
		"a.go": {"package p\nfunc huge() {\n\tfor range 3 {\n", "\t\tcall%d(\n\t\t\ta,\n\t\t\tb)\n", "\t}\n}\n"},
		"a.py": {"import a\ndef huge():\n    for x in y:\n", "        call%d(\n            a,\n            b)\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := shape[0]
			for i := range 300 {
				text += fmt.Sprintf(shape[1], i)
				if i == 150 {
					text = strings.TrimSuffix(text, ")\n") + "$0)\n"
				}
			}
			f, cursor := marked(name, text+shape[2])
			got := show(f, f.Cut(f.LinesOf(f.Enclosing(cursor).Span), f.LinesOf(cursor), 20, func(int) int { return 1 }))
			for _, want := range []string{"huge(", "for ", "call149(", "call150(", "call151("} {
				if !strings.Contains(got, want) {
					t.Errorf("the cut lacks %q:\n%s", want, got)
				}
			}
			if calls := strings.Count(got, "call"); calls != strings.Count(got, "a,") || calls != strings.Count(got, "b)") || strings.Count(got, "\n") >= 20 {
				t.Errorf("the cut has half a statement, or is over its budget:\n%s", got)
			}
		})
	}
}

func TestPlainTextIsCutByLines(t *testing.T) {
	f, cursor := marked("notes.txt", "1\n2\n3\n$04\n5\n6\n7\n")
	if got := show(f, f.Cut(Lines{0, 6}, f.LinesOf(cursor), 3, func(int) int { return 1 })); got != "3\n4\n5" {
		t.Errorf("got %q", got)
	}
}

func TestDetect(t *testing.T) {
	for _, test := range [][4]string{
		{"MAIN.PY", "", "", "python"}, {"Rakefile", "", "", "ruby"}, {"untitled:1", "typescriptreact", "", "tsx"},
		{"tool", "", "#!/usr/bin/env -S python3.12 -u\n", "python"}, {"a.h", "c", "", "cpp"}, {"notes.txt", "plaintext", "", ""},
	} {
		got := ""
		if language := Detect(test[0], test[1], test[2]); language != nil {
			got = language.Name
		}
		if got != test[3] {
			t.Errorf("%v: got %q", test, got)
		}
	}
}
