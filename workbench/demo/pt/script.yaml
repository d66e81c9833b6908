# O que a própria demonstração diz em português. A pousada está em hotel.yaml.
no_model_notice: >-
  Nenhum modelo de IA está conectado, então o robô cita os artigos da pousada palavra por palavra e passa o resto para
  uma pessoa.
label: exemplo
note: >-
  Esta conversa é um exemplo. A demonstração escreveu as falas do cliente e as do robô, e nenhum modelo foi chamado. O
  roteamento, as consultas e a verificação de cada resposta são reais.
samples:
  - id: sample-lookup
    customer: "Exemplo: resposta com consulta"
    message: Oi! Que horas é o café da manhã? E qual é a senha do wifi?
    attempts:
      - lookups: [horário do café da manhã, senha do wifi]
        reply: >-
          Olá! O café da manhã é servido na varanda, das 7h às 10h30. A rede do Wi-Fi é CapivaraAzul e a senha é
          Jangada-2468.
  - id: sample-corrected
    customer: "Exemplo: preço inventado, retido e corrigido"
    message: Qual é o valor da diária para casal?
    attempts:
      - reply: O quarto de casal sai por R$ 280 a diária, com café da manhã.
      - lookups: [preço do quarto de casal]
        reply: O quarto de casal sai por R$ 320 a diária, com café da manhã. Para quais datas seria?
  - id: sample-triage
    customer: "Exemplo: pergunta para uma pessoa"
    message: Dá para fazer um casamento para 60 convidados no jardim?
    attempts:
      - lookups: [festa de casamento]
        handoff: O hóspede pergunta sobre um casamento para 60 pessoas, e a base de conhecimento não fala de eventos.
