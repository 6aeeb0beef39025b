package main

import "net/http"

func (p *pager) routeControl(*http.ServeMux) {}
