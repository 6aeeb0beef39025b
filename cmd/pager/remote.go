package main

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"

	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/control"
)

// urlFlag is the flag of the commands that are usually run on another machine.
type urlFlag struct {
	URL string `help:"The pager's address (default: PAGER_URL, else the pager on this machine)."`
}

// address returns the pager's URL. If that is the pager on this machine, it also returns
// the local settings.
func (f urlFlag) address(in invocation) (url string, local *config.Config, err error) {
	url = cmp.Or(config.Trim(f.URL), in.getenv("PAGER_URL"))
	if url != "" {
		if !strings.Contains(url, "://") {
			return "", nil, usageError{errors.New("the pager's address must begin with https:// or http://")}
		}
		return url, nil, nil
	}
	local, err = in.loadLocalConfig()
	if err != nil {
		return "", nil, err
	}
	url = app.RunningURL(local)
	if url == "" {
		return "", nil, errors.New(`no pager is running on this machine; start "pager serve", or name another with --url or PAGER_URL`)
	}
	if err := local.PrepareData(); err != nil { // it reads the tokens that pager has generated
		return "", nil, err
	}
	return url, local, nil
}

func (in invocation) httpClient() *http.Client {
	return &http.Client{Transport: in.transport, Timeout: 20 * time.Second}
}

// controlClient returns a client that signs with the pager's control secret.
func (f urlFlag) controlClient(in invocation) (control.Client, error) {
	url, local, err := f.address(in)
	if err != nil {
		return control.Client{}, err
	}
	secret := in.getenv("PAGER_CONTROL_SECRET")
	if secret == "" && local != nil {
		if cfg, err := in.loadConfig(); err == nil {
			secret = cfg.Control.Secret.Reveal()
		}
	}
	if secret == "" {
		return control.Client{}, usageError{errors.New("set PAGER_CONTROL_SECRET to the pager's control.secret")}
	}
	return control.Client{URL: url, Secret: secret, HTTP: in.httpClient()}, nil
}

// maxInput is how many bytes of standard input are read.
const maxInput = 1 << 20

// sendInput sends a control request whose text is standard input.
func (f urlFlag) sendInput(in invocation, req control.Request) error {
	client, err := f.controlClient(in)
	if err != nil {
		return err
	}
	// PowerShell writes UTF-16 with a byte order mark.
	decoded := transform.NewReader(in.stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	input, err := io.ReadAll(io.LimitReader(decoded, maxInput))
	if err != nil {
		return err
	}
	text := strings.TrimSpace(strings.ReplaceAll(string(input), "\r\n", "\n"))
	if text == "" {
		return usageError{errors.New("standard input is empty")}
	}
	// A draft that is cut here is still too long for a comment, so pager refuses it. Of
	// anything else, the chat shows less than this.
	req.Text = telegram.Cut(text, 3*item.MaxComment)
	_, err = control.Send[control.Receipt](in.ctx, client, req)
	return err
}
