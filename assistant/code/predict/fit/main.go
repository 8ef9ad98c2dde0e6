// Command fit makes the weights of package predict from finished code.
//
//	go run ./assistant/code/predict/fit -weights assistant/code/predict/weights.txt PROJECT...
//
// It cuts functions short, as if they were still being written, and fits the model to what the
// resolver says that the removed code uses. So any project serves, with no build. Some features
// depend on the model's own earlier rounds, so each pass starts from the weights of the one before.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"aiserve/assistant/code/predict"
)

func main() {
	weights := flag.String("weights", "assistant/code/predict/weights.txt", "the table to start from, and to write")
	cuts := flag.Int("cuts", 300, "how many functions to cut in each project")
	passes := flag.Int("passes", 2, "how often to gather examples and fit them")
	flag.Parse()
	table, err := os.ReadFile(*weights)
	if err != nil || flag.NArg() == 0 {
		log.Fatal("fit needs a table of weights, which may be empty, and at least one project")
	}
	model := predict.ParseModel(string(table))
	for pass := range *passes {
		random := rand.New(rand.NewPCG(1, uint64(pass)))
		var examples []example
		for _, root := range flag.Args() {
			project := openProject(root)
			found, tally := project.examples(model, *cuts, random)
			project.index.Close()
			examples = append(examples, found...)
			fmt.Printf("%s: %s\n", root, tally)
		}
		model = train(examples, random)
		if err := os.WriteFile(*weights, []byte(model.String()), 0o600); err != nil {
			log.Fatal(err)
		}
	}
}
