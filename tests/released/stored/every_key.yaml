version: 1
default: [local/mood, far]
system: Soyez précis.
presets: {Short: Be brief.}
bases:
  local:
    repo: owner/base
    revision: v1.10
    subfolder: final
    nf4_repo: owner/base-nf4
    title: Base
    description: A base.
    license: MIT
    examples: Hello
    max_total_tokens: 512
    stop: END
    template_options: {enable_thinking: false}
    adapters:
      mood:
        repo: ./mood
        task: Moods
        system: ""
        format: raw
        template: "Mood of {input}:"
        history: false
        labels: [Yes, No]
        stop: ["###"]
        scores:
          - {data: Made up, metric: F1, adapter: 80, base: 30, rows: 10, precision: nf4, by: finswap}
  far:
    repo: owner/far
    server: http://gpu-host:8000
    server_key_env: FAR_KEY
    served_as: big
