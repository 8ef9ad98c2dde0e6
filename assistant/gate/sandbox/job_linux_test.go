package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestCommandsShareALoopbackThatIsNotTheComputers(t *testing.T) {
	outside := httptest.NewServer(http.NotFoundHandler())
	defer outside.Close()
	eachBackend(t, "-- page --\nserved\n-- .env --\nA=hidden\n", func(r rig) {
		loopback, err := r.backend.newLoopback(r.t.Context())
		OK(r.t, err)
		defer loopback.Close()
		ctx, stop := context.WithCancel(r.t.Context())
		defer stop()
		server, found, ended := r.command("python3 -m http.server --bind 127.0.0.1 0"), make(chan []Port, 8), make(chan Result, 1)
		server.Background, server.Loopback, server.OnPorts = true, loopback, func(ports []Port) { found <- ports }
		go func() {
			result, _ := r.backend.run(ctx, server)
			ended <- result
		}()
		var port Port
		select {
		case ports := <-found:
			port = ports[0]
		case result := <-ended:
			r.t.Fatalf("the server ended: %+v", result)
		}

		joined := func(line string) Result {
			command := r.command(line)
			command.Loopback = loopback
			return r.do(command)
		}
		get := func(port any) string {
			return fmt.Sprintf(`exec 3<>/dev/tcp/127.0.0.1/%v && printf 'GET /page HTTP/1.0\r\n\r\n' >&3 && tail -1 <&3`, port)
		}
		Equal(r.t, joined(get(port.Port)).Output, "served\n")
		Contains(r.t, r.run(get(port.Port)).Output, "refused")
		Contains(r.t, joined(get(outside.URL[len("http://127.0.0.1:"):])).Output, "refused")
		Equal(r.t, joined("cat .env; grep CapEff /proc/self/status; ls -l /proc/self/fd | grep -c -e user: -e net:; exit 7"),
			Result{Output: "CapEff:\t0000000000000000\n0\n", Ending: "exit status 7", Failed: true, Notes: r.run("cat .env").Notes})

		response, err := http.Get(port.URL + "/page")
		OK(r.t, err)
		body, _ := io.ReadAll(response.Body)
		OK(r.t, response.Body.Close())
		Equal(r.t, string(body), "served\n")
		stop()
		<-ended
		_, err = net.Dial("tcp", response.Request.URL.Host)
		Contains(r.t, err, "refused")
	})
}
