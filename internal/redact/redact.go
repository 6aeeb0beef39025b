// Package redact masks credentials in text. It imports only the standard library, so any
// package may use it. It promises no stable API.
//
// It goes by how text looks, so it cannot find a password that looks like a word and has
// no label.
package redact

import (
	"regexp"
	"strings"
	"unicode"
)

// mask is what GitHub Actions also puts in the place of a secret.
const mask = "***"

var (
	// token matches the formats by which well-known issuers mark their tokens.
	token = regexp.MustCompile(strings.Join([]string{
		`\b(gh[pousr]|github_pat|npm|hf|[rs]k_(live|test)|whsec)_[A-Za-z0-9_]*[A-Za-z0-9]{20}\w*`,
		`\b(glpat|xox[a-z]|xapp|pypi|sk)-[\w-]*[A-Za-z0-9]{16}[\w-]*`,
		`\b(AKIA|ASIA)[A-Z0-9]{16}\b`,
		`\bAIza[\w-]{30,}`,
		`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, // a JSON web token
		`\d{6,}:[\w-]{35,}`,                 // a Telegram bot's
	}, "|"))
	// privateKey matches the header of a key, and then its lines, also as a patch shows them.
	privateKey = regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY-----)((\s|\\n|-)+[A-Za-z0-9+/=]{16,})+`)

	// Each of these matches a label, in its first group, and then a value.
	urlUser       = regexp.MustCompile(`(://)[^/\s]+(@)`)
	authorization = regexp.MustCompile(`(?i)(authorization["']?\s*[:=]\s*["']?(?:\w+ )?|\bbearer )[\w.~+/=-]{8,}()`)
	assignment    = regexp.MustCompile(`(?i)(` + secretName + `["']?\s*=\s*)` + value + `()`)
	option        = regexp.MustCompile(`(?i)(--[\w-]*` + secretName + ` |\s(?:-u|--user) [^\s:]+:)` + value + `()`)
	// field is apart from assignment, since a colon also follows such words in prose.
	field = regexp.MustCompile(`(?i)(` + secretName + `["']?:\s*)(?:"[^"]{4,}"|'[^']{4,}'|[^\s"']*\d[^\s"']*|\S{6,}$)()`)

	longWord = regexp.MustCompile(`[A-Za-z0-9+/]{24,}=*`)
)

const (
	secretName = `(?:token|secret|passw(?:or)?d|passphrase|_pass|_pwd|credentials?|_auth|\bsig|signature|` +
		`(?:api|access|private|secret|account)[_-]?key|_key)`
	value = `(?:"[^"]+"|'[^']+'|[^\s"'&=][^\s"'&]*)`
)

// Tokens masks private keys, and tokens of well-known formats. It hides nothing that
// could be a statement of a program, so it suits a patch that somebody is to review.
func Tokens(text string) string {
	text = privateKey.ReplaceAllString(text, "$1 "+mask)
	return token.ReplaceAllString(text, mask)
}

// Line masks all that may be a credential in a line of a log: what [Tokens] does, a value
// that has a label such as "password", a URL's user, and any long random word. That
// includes hashes.
func Line(line string) string {
	line = Tokens(line)
	for _, labelled := range []*regexp.Regexp{urlUser, authorization, assignment, option, field} {
		line = labelled.ReplaceAllString(line, "${1}"+mask+"${2}")
	}
	return longWord.ReplaceAllStringFunc(line, maskIfRandom)
}

// maskIfRandom masks a word in Base64 or hex. A path is judged part by part.
func maskIfRandom(word string) string {
	if isRandom(word) && strings.Count(word, "/") <= len(word)/8 {
		return mask
	}
	parts := strings.Split(word, "/")
	for i, part := range parts {
		if len(part) >= 24 && isRandom(part) {
			parts[i] = mask
		}
	}
	return strings.Join(parts, "/")
}

// isRandom reports whether a word keeps changing between digits, capitals and small letters.
// A random word does so at nearly every second character, and a name in camel case at
// every fifth, if the step down from a capital is not counted. A name also has few capitals.
func isRandom(word string) bool {
	changes, capitals := 0, 0
	for i := 1; i < len(word); i++ {
		before, after := rune(word[i-1]), rune(word[i])
		stepsUp := unicode.IsLower(before) && unicode.IsUpper(after)
		if stepsUp || unicode.IsDigit(before) != unicode.IsDigit(after) {
			changes++
		}
		if unicode.IsUpper(after) {
			capitals++
		}
	}
	if capitals*3 > len(word) {
		return changes*7 > len(word)
	}
	return changes*4 > len(word)
}
