<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://example.com/</loc></url>
<url><loc>https://example.com/admin/users?page=2</loc></url>
<url><loc>https://example.com/a,b/%E3%83%84</loc></url>
</urlset>
