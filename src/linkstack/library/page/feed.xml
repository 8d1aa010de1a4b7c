<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title type="text">{{ title }}</title>
  <id>{{ urn(origin) }}</id>
  <updated>{{ alerts[0].time if alerts else "1970-01-01T00:00:00+00:00" }}</updated>
  <author><name>linkstack</name></author>
  {% for alert in alerts %}
  {% set work = alert.entry.work %}
  {% set about = [alert.entry.byline, work.venue, work.date[:4]] | select | join(" · ") %}
  <entry>
    <title type="text">{{ alert.entry.label }}</title>
    <id>{{ urn(origin, alert.name, alert.entry.paper) }}</id>
    <updated>{{ alert.time }}</updated>
    <summary type="text">{{ alert.reason }}</summary>
    <content type="text">{{ [alert.reason, about, work.abstract] | select | join("\n\n") }}</content>
    <category term="{{ alert.name }}"/>
    {% if link_or_search(work) %}<link href="{{ link_or_search(work) }}"/>{% endif %}
  </entry>
  {% endfor %}
</feed>
