package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// serveAlertmanager starts an Alertmanager that sends each alert at once, as its own message.
func (env *standIns) serveAlertmanager(o options, data string) (*process, error) {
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
`, env.telegramURL, fakegram.Token, int64(chat)), 0o600)
	if err != nil {
		return nil, err
	}
	return env.launch("/-/ready", func(address string) *exec.Cmd {
		return exec.Command(program, "--config.file", config, "--storage.path", filepath.Join(o.dir, "alertmanager-"+data),
			"--web.listen-address", address, "--cluster.listen-address", "")
	})
}

// alert returns once an Alertmanager has acknowledged an alert.
func (env *standIns) alert(p *process, name, severity string) error {
	body := fmt.Appendf(nil, `[{"labels":{"alertname":%q,"severity":%q},"annotations":{"summary":"Checkout fails"}}]`, name, severity)
	_, err := env.do(http.MethodPost, p.url+"/api/v2/alerts", body, "Content-Type", "application/json")
	return err
}
