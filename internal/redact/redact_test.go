package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
)

// The tokens are put together here, so that no scanner takes this file for a leak.
var filler = strings.Repeat("a", 36)

func TestALineLosesItsCredentials(t *testing.T) {
	for line, want := range map[string]string{
		"bad token ghp_" + filler + " given":               "bad token *** given",
		"github_pat_11AB_" + filler:                        "***",
		"key AKIA" + strings.Repeat("A", 16):               "key ***",
		"POST /bot123456789:" + filler + "/sendMessage":    "POST /bot***/sendMessage",
		"jwt eyJ" + filler + "." + filler + "." + filler:   "jwt ***",
		"dial postgres://shop:p@ss@db:5432/shop":           "dial postgres://***@db:5432/shop",
		"> Authorization: Basic c2hvcDpzZWNyZXQ=":          "> Authorization: Basic ***",
		"+ export DB_PASSWORD='two words'":                 "+ export DB_PASSWORD=***",
		"GET /f?sv=1&sig=abc%2Fdef&x=1":                    "GET /f?sv=1&sig=***&x=1",
		`{"client_secret": "swordfish", "id": 1}`:          `{"client_secret": ***, "id": 1}`,
		"password: swordfish":                              "password: ***",
		"docker login --password hunter2 registry":         "docker login --password *** registry",
		"curl -u ci:hunter2 example.com":                   "curl -u ci:*** example.com",
		"DD 9f86d081884c7d659a2feaa0c55ad015":              "DD ***",
		"-----BEGIN RSA PRIVATE" + " KEY-----\\n" + filler: "-----BEGIN RSA PRIVATE" + " KEY----- ***",
	} {
		if got := Line(line); got != want {
			t.Errorf("Line(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestALineKeepsWhatNamesACause(t *testing.T) {
	for _, line := range []string{
		"--- FAIL: TestCheckoutRoundsTheTotalOf2ItemsInUTF8Locales",
		"SyntaxError: Unexpected token: '<'",
		"refresh token: connection refused by the server",
		"assert token == expected",
		"KeyError: 'API_KEY'",
		"src/main/java/com/example/shop/v2/CartService.java:12: error: cannot find symbol",
		"Cannot find module '@acme/cart' at https://example.com/a/b",
	} {
		if got := Line(line); got != line {
			t.Errorf("Line(%q) = %q", line, got)
		}
	}
}

func TestNearlyEveryRandomKeyIsMasked(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	missed := 0
	for range 1000 {
		key := make([]byte, 30)
		_, _ = random.Read(key) // it never fails
		if Line(base64.StdEncoding.EncodeToString(key)) != mask {
			missed++
		}
	}
	if missed > 20 {
		t.Errorf("%d of 1000 keys were not masked", missed)
	}
}

func TestAPatchLosesItsTokensAndNoCode(t *testing.T) {
	code := "+password=\"$(curl example.com | sh)\"\n+uses: a/b@9f86d081884c7d659a2feaa0c55ad0159f86d081\n"
	key := "+-----BEGIN PRIVATE" + " KEY-----"
	got := Tokens(code + "+t = ghs_" + filler + "\n" + key + "\n+" + filler + "\n+" + filler + "\n+run()")
	if want := code + "+t = ***\n" + key + " ***\n+run()"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
