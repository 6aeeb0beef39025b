package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// serveAlertmanager starts one that sends each alert at once, as its own message.
func (w *world) serveAlertmanager(o options) (*process, error) {
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		return nil, fmt.Errorf("%w (Debian: apt install prometheus-alertmanager)", err)
	}
	config := filepath.Join(o.dir, "alertmanager.yml")
	err = os.WriteFile(config, fmt.Appendf(nil, `
route: {receiver: chat, group_by: ["..."], group_wait: 0s}
receivers:
  - name: chat
    telegram_configs: [{api_url: %q, bot_token: %q, chat_id: %d, parse_mode: HTML}]
`, w.telegramURL, fakegram.Token, int64(chat)), 0o600)
	if err != nil {
		return nil, err
	}
	return w.launch("/-/ready", func(address string) *exec.Cmd {
		return exec.Command(program, "--config.file", config, "--storage.path", filepath.Join(o.dir, "alertmanager"),
			"--web.listen-address", address, "--cluster.listen-address", "")
	})
}

// comparePaging measures idle memory, and the time from a request in to a message out.
func comparePaging(ctx context.Context, o options) ([]target, error) {
	if !o.has("paging") {
		return nil, nil
	}
	w := newWorld()
	defer w.close()
	s, err := newSender(w, o.payload, 10<<10) // an issue's usual size
	if err != nil {
		return nil, err
	}
	pager, err := w.servePager(ctx, o, "paging", unpaced)
	if err != nil {
		return nil, err
	}
	defer pager.stop()
	peer, err := w.serveAlertmanager(o)
	if err != nil {
		return nil, err
	}
	defer peer.stop()

	time.Sleep(2 * time.Second)
	ours, oursErr := pager.megabytes("VmRSS")
	theirs, theirsErr := peer.megabytes("VmRSS")
	if err := cmp.Or(oursErr, theirsErr); err != nil {
		return nil, err
	}

	causes := []func() error{func() error { return s.send(pager.url) }, func() error {
		alert := fmt.Appendf(nil, `[{"labels":{"alertname":%q},"annotations":{"summary":"Checkout fails"}}]`, rand.Text())
		_, err := w.do(http.MethodPost, peer.url+"/api/v2/alerts", alert, "Content-Type", "application/json")
		return err
	}}
	var times [2][]time.Duration
	for i := range 400 * o.rounds {
		took, err := w.untilSent(causes[i%2])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		times[i%2] = append(times[i%2], took)
		time.Sleep(3 * time.Millisecond) // each request meets a server at rest
	}
	fmt.Println("\nRequest in to message out   median      p99   idle memory")
	for i, name := range []string{"pager", "Alertmanager"} {
		slices.Sort(times[i])
		fmt.Printf("  %-22s %6.2f ms %5.2f ms %10.1f MB\n",
			name, millis(median(times[i])), millis(times[i][len(times[i])*99/100]), []float64{ours, theirs}[i])
	}
	return []target{
		{"request in to message out, against Alertmanager", millis(median(times[0])) / millis(median(times[1])), 3, false},
		{"idle memory, against Alertmanager", ours / theirs, 1, false},
	}, nil
}
