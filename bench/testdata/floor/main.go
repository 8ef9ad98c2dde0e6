// Command floor is a server that does nothing but answer "initialize".
package main

import (
	"bufio"
	"fmt"
	_ "net/http" // as any assistant must link
	"os"
)

func main() {
	in := bufio.NewReader(os.Stdin)
	_, _ = in.ReadString('{')
	reply := `{"jsonrpc":"2.0","id":1,"result":{}}`
	fmt.Printf("Content-Length: %d\r\n\r\n%s", len(reply), reply)
	_, _ = in.ReadString(0)
}
