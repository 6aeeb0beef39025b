module github.com/pager/pager/internal/e2e/browser

go 1.26.0

require github.com/chromedp/chromedp v0.25.0

require (
	github.com/chromedp/cdproto v0.162.7 // indirect
	github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
)
