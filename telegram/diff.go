package telegram

// DiffBlock returns a patch as a block of code, which Telegram's apps colour.
func DiffBlock(patch string) HTML {
	if patch == "" {
		return ""
	}
	return `<pre><code class="language-diff">` + HTML(escaper.Replace(clean(patch))) + "</code></pre>"
}
